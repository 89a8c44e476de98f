import { describeSolverContract } from '../support/solvers/contract.ts'
import { localDriver } from '../support/solvers/local.ts'

describeSolverContract(localDriver)
