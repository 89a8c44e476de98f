import { onTestFinished } from 'vitest'
import { Fleet } from './fleet.ts'
import { newHelm } from './setup.ts'

/** A running Helm with tmux, and the ssh host `web`. */
export async function startHelmWithFleet() {
  const helm = newHelm()
  const fleet = new Fleet(helm.box)
  onTestFinished(() => fleet.stop())
  helm.box.repository('app')
  helm.configure({ projects: [{ slug: 'app', repoPath: helm.repo }] })
  const [web] = await Promise.all([fleet.addHost('web'), helm.serve()])
  return { helm, fleet, web }
}
