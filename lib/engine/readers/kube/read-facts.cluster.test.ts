import { expect, onTestFinished, test } from 'vitest'
import { ifReadable } from '@/lib/core/model/facts'
import { CONFIG_MAP as KIND } from '@/lib/core/model/kinds'
import { callerFor } from '@/test/caller'
import { CONFIG_MAP, connect } from '@/test/cluster'
import { startProxy } from '@/test/proxy'
import { readFacts } from './read-facts'

test('named work fetches at once what it read last time, and takes only fresh answers that it wants', async () => {
  const cluster = connect()
  const [ns, proxy] = await Promise.all([cluster.namespace(), startProxy(cluster.kubeconfig)])
  onTestFinished(proxy.close)
  const caller = await callerFor(proxy.kubeconfig)
  const put = (name, value) => cluster.apply({ ...CONFIG_MAP, metadata: { namespace: ns, name }, data: { value } })
  const work = (facts) => {
    const valueOf = (name) => ifReadable<any>(facts.get(KIND, ns, name))?.data.value
    return valueOf(valueOf('pointer'))
  }
  const read = () => readFacts({} as any, caller, work, { name: ns })
  await Promise.all([put('pointer', 'first'), put('first', 'old'), put('second', 'other')])
  expect(await read()).toBe('old')

  await put('first', 'new')
  // Read in turn, these two would wait for each other.
  const arrived = new Promise((resolve) => proxy.before(/configmaps\/first/, resolve))
  proxy.before(/configmaps\/pointer/, () => arrived)
  expect(await read()).toBe('new')

  await put('pointer', 'second')
  proxy.answer(/configmaps\/first/, { status: 500 })
  expect(await read()).toBe('other')
})
