// Run by .ci/checks/opentofu, with conda-forge's builds of OpenTofu and the Kubernetes provider.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import fc from 'fast-check'
import { exportAutoscaler } from '@/lib/core/features/autoscaling/formats/export'
import { hpaSpec } from '@/lib/core/features/autoscaling/spec'
import { editsBetween } from '@/lib/core/features/autoscaling/spec-edits'
import { quote } from '@/lib/core/model/hcl'
import { cached } from '@/lib/engine/programs/locate'
import { autoscaler, average, awkwardText, fullSpecs, SEEDED } from './autoscalers'
import { connect, startTestSandbox } from './cluster'

const PROVIDER = { name: 'terraform-provider-kubernetes', version: '3.1.0' }
const SOURCE = 'registry.terraform.io/hashicorp/kubernetes'
const program = `${PROVIDER.name}_v${PROVIDER.version}`
const [tofuFolder, providerFolder] = await Promise.all([
  cached({ name: 'opentofu', version: '1.11.5' }, ['tofu'], console.log),
  cached(PROVIDER, [program], console.log),
])

const dir = mkdtempSync(join(tmpdir(), 'trimtab-opentofu-'))
const sandbox = process.env.TRIMTAB_TEST_KUBECONFIG ? undefined : await startTestSandbox()

async function tofu(...args: string[]) {
  await promisify(execFile)(join(tofuFolder, 'tofu'), [...args, '-no-color'], { cwd: dir })
  console.log(`tofu ${args[0]}: passed`)
}

try {
  const cluster = connect(sandbox?.kubeconfig)
  const namespace = await cluster.namespace('opentofu')
  const samples = fc.sample(fc.tuple(fullSpecs(), awkwardText), { ...SEEDED, numRuns: 20 })
  const spellings = ['0.5', '1000', '1.5Gi', '5e8', '0.0000005Ti'].map((text) => average('memory', text))
  samples.push([{ ...samples[0][0], metrics: spellings }, '${file("x")} $${a} %{ if true }"\\\n'])
  const hpas = samples.map(([spec, note], index) =>
    autoscaler(spec, { namespace, name: `${index}.shop`, labels: { for: 'x' }, annotations: { note: `<${note}>` } }),
  )
  hpas.forEach((hpa, index) => {
    writeFileSync(join(dir, `${index}.tf`), exportAutoscaler(hpa, 'terraform').text)
    writeFileSync(join(dir, `${index}.tfvars`), exportAutoscaler(hpa, 'tfvars').text)
  })
  const setUp = `terraform {
  required_providers {
    kubernetes = { source = "${SOURCE}" }
  }
}

provider "kubernetes" {
  config_path = ${quote(cluster.kubeconfig)}
}
`
  writeFileSync(join(dir, 'provider.tf'), setUp)
  const platform = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`
  const plugin = join(dir, 'plugins', SOURCE, PROVIDER.version, platform)
  mkdirSync(plugin, { recursive: true })
  symlinkSync(join(providerFolder, program), join(plugin, program))

  await tofu('fmt', '-check')
  await tofu('init', '-plugin-dir=plugins')
  await tofu('validate')
  await tofu('apply', '-auto-approve')
  for (const hpa of hpas) {
    const live = await cluster.get(hpa)
    assert.deepEqual(editsBetween(hpaSpec(live), hpaSpec(hpa), ''), {})
    assert.deepEqual(
      [live.spec.scaleTargetRef, live.metadata.annotations],
      [hpa.spec.scaleTargetRef, hpa.metadata.annotations],
    )
  }
  // Fails if anything would be changed again: an export must leave no permanent diff.
  await tofu('plan', '-detailed-exitcode')
  console.log(`${hpas.length} exported autoscalers were applied, and match.`)
} finally {
  await sandbox?.stop()
  rmSync(dir, { recursive: true, force: true })
}
