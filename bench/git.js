// npx tsx bench/git.js times a warm review. With CLONE:PATH arguments, it counts exact edits. docs/git.md has the method.
import { parse } from 'yaml'
import { runProgram, withFiles } from '@/lib/engine/programs/run'
import { application, CHART, commitFiles, OVERLAYS, planEdits, WEB } from '@/test/git-sources'
import { median, repeat, report, spread } from './figures'
import { measureEdits } from './git-edits.js'

async function time(work) {
  const began = performance.now()
  await work()
  return performance.now() - began
}

async function timeReviews(parent) {
  for (const [program, verb, path, files] of [
    ['helm', 'template', 'chart', CHART],
    ['kustomize', 'build', 'prod', OVERLAYS],
  ]) {
    const [repoURL, object] = [commitFiles(parent, files), parse(WEB)]
    const app = application('shop', { source: { repoURL, path } }, [object])
    async function review(replicas) {
      const { commits } = await planEdits([app], [{ verb: 'patch', object, edits: { '/spec/replicas': replicas } }])
      if (commits.length !== 1) throw new Error('The review found no edit.')
    }
    await review(2)
    const pairs = await repeat(9, async (index) => [
      await time(() => runProgram(program, [verb, path], { cwd: new URL(repoURL).pathname })),
      await time(() => review(3 + index)),
    ])
    const [renders = [], reviews = []] = [0, 1].map((column) => pairs.map((pair) => pair[column]))
    const ratio = median(reviews) / median(renders)
    report(`Warm review, ${program}`, `${spread(reviews)}, ${ratio.toFixed(1)} renders of ${spread(renders)}`, {
      met: ratio <= 5,
      is: '5',
    })
  }
}

const apps = process.argv.slice(2)
await (apps.length > 0 ? measureEdits(apps) : withFiles(new Map(), timeReviews))
