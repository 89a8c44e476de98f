import { describeSolverContract } from '../support/solvers/contract.ts'
import { localDriver } from '../support/solvers/local.ts'
import { okenaDriver } from '../support/solvers/okena.ts'
import { workerDriver } from '../support/solvers/worker.ts'

describeSolverContract(localDriver)
describeSolverContract(okenaDriver)
describeSolverContract(workerDriver)
