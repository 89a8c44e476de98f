import { describeSolverContract } from '../support/solvers/contract.ts'
import { localDriver } from '../support/solvers/local.ts'
import { okenaDriver } from '../support/solvers/okena.ts'

describeSolverContract(localDriver)
describeSolverContract(okenaDriver)
