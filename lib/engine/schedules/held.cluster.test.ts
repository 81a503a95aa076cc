import { describe, expect, test } from 'vitest'
import { connect, eventually } from '@/test/cluster'
import { gitScene } from '@/test/gitops'
import { nightScene } from '@/test/nights'

const cluster = connect()

describe.concurrent('a schedule', () => {
  test.for(['Argo CD', 'Flux'])('holds %s off for the night, and commits nothing', async (reconciler, context) => {
    const { ns, holder, target, count, git, commit } = await gitScene(context, { flux: reconciler === 'Flux' })
    const before = await Promise.all([cluster.get(holder), cluster.ready(target)])
    const { save, goTo, reaches } = await nightScene(context, ns)
    const schedule = await save()
    goTo(21)
    await reaches(schedule, 'asleep')
    // A sync of a later commit shows that the reconciler has looked, and left the count alone.
    await commit({ 'README.md': 'Apps.\n' })
    const head = (await git('rev-parse', 'HEAD')).trim()
    await eventually(async () => JSON.stringify((await cluster.get(holder)).status).includes(head))
    expect(await count()).toBe(0)
    goTo(8)
    await reaches(schedule, 'awake')
    const after = await Promise.all([cluster.get(holder), cluster.get(target)])
    const settings = ({ spec, metadata }) => [spec, metadata.annotations]
    expect([after.map(settings), (await git('rev-parse', 'HEAD')).trim()]).toEqual([before.map(settings), head])
  })
})
