import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { joinKubeconfigs } from '@/test/kubeconfigs'
import { median, report, spread } from './figures'
import { firstRows, type Rig } from './rig'
import { startServer } from './server'
import { Tab } from './tab'

const NAMES = ['a', 'b', 'c', 'd', 'e']

/** Five contexts of the one control plane, each with its own watch and rows. */
export async function measureClusters(rig: Rig): Promise<void> {
  const kubeconfig = joinKubeconfigs(
    join(rig.dir, 'five'),
    Object.fromEntries(NAMES.map((name) => [name, rig.kubeconfig])),
  )
  const config = join(rig.dir, 'five.yaml')
  writeFileSync(config, JSON.stringify({ clusters: NAMES.map((context) => ({ context })) }))
  const server = await startServer(kubeconfig, undefined, ['--config', config])
  const tab = await Tab.open(rig.browser, server, '/pods?cluster=*')
  await tab.counts(NAMES.length * rig.filler.pods)
  const watches = await server.metric('trimtab_watches{kind="Pod"}')
  await tab.close()
  const [five, one] = [await firstRows(rig, server, '/pods?cluster=*'), await firstRows(rig, server, '/pods')]
  const ratio = median(five) / median(one)
  report(`First row of ${watches} clusters, warm`, `${spread(five)}; one ${spread(one)}, ${ratio.toFixed(2)}×`, {
    met: ratio <= 1.5,
    is: 'at most 1.5×',
  })
  await server.stop()
}
