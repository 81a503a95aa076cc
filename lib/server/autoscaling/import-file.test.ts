import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { exportAutoscaler } from '@/lib/core/features/autoscaling/formats/export'
import { autoscaler, average, awkwardText, external, fullSpecs, SEEDED, specs, utilization } from '@/test/autoscalers'
import { importFile } from './import-file'

const [YAML, TF, TFVARS] = ['kubectl-get.yaml', 'shop.tf', 'shop.tfvars'].map((name) =>
  readFileSync(`test/cases/autoscalers/${name}`, 'utf8'),
)
const read = (text: string) => importFile(Buffer.from(text))
const first = async (text: string) => (await read(text)).autoscalers[0]
const codes = ({ warnings }) => warnings.map(({ code }) => code)
const SHOP = autoscaler({ metrics: [utilization('cpu', 75)] })
const MISLABELLED: any = {
  type: 'Pods',
  pods: { metric: { name: 'jobs_pending' }, target: { type: 'Value', averageValue: '25' } },
}

describe('manifests', () => {
  test('kubectl output loses what the server added', async () => {
    expect(await read(YAML)).toEqual({ autoscalers: [SHOP], warnings: [] })
  })

  test('several documents, with other kinds named', async () => {
    const imported = await read(
      `---\nkind: Service\nmetadata: {name: web}\n---\n${JSON.stringify(SHOP, null, '\t')}\n---\n${YAML}---\n`,
    )
    expect(imported.autoscalers).toEqual([SHOP, SHOP])
    expect(imported.warnings[0].message).toBe('Line 2: Service web is not an HPA, and was skipped.')
  })

  test('v1 keeps the metrics and behavior of its annotations', async () => {
    const annotations = {
      'autoscaling.alpha.kubernetes.io/metrics':
        '[{"type":"External","external":{"metricName":"q","targetAverageValue":"10"}}]',
      'autoscaling.alpha.kubernetes.io/behavior':
        '{"ScaleDown":{"StabilizationWindowSeconds":null,"SelectPolicy":"Min"}}',
    }
    const v1 = {
      ...autoscaler({ targetCPUUtilizationPercentage: 60 } as any, { annotations }),
      apiVersion: 'autoscaling/v1',
    }
    expect(await first(JSON.stringify(v1))).toEqual(
      autoscaler({
        metrics: [external('q'), utilization('cpu', 60)],
        behavior: { scaleDown: { selectPolicy: 'Min' } },
      }),
    )
  })

  test('a quantity takes an exponent or a unit, not both', async () => {
    const withTarget = (text) => JSON.stringify(autoscaler({ metrics: [average('memory', text)] }))
    await expect(read(withTarget('5e-7Ti'))).rejects.toMatchObject({
      field: 'spec.metrics.0.resource.target.averageValue',
    })
    expect((await first(withTarget('5e8'))).spec.metrics).toEqual([average('memory', '5e8')])
  })
})

describe('Terraform', () => {
  test('a mislabelled target keeps its value in every format', async () => {
    const hpa = autoscaler({ metrics: [MISLABELLED] })
    expect(await first(exportAutoscaler(hpa, 'yaml').text)).toEqual(hpa)
    expect((await first(TF)).spec.metrics).toEqual([MISLABELLED])
    expect(exportAutoscaler(hpa, 'terraform').text).toMatch(/type += "AverageValue"\n +average_value = "25"/)
  })

  test('follows the provider: a missing window is 0, and a default is named', async () => {
    const imported = await read(TF)
    expect(imported.autoscalers[0].spec).toMatchObject({
      minReplicas: 2,
      maxReplicas: 6,
      behavior: { scaleDown: { stabilizationWindowSeconds: 0 } },
    })
    expect(imported.warnings[0].message).toContain('var.most')
    const ignored = await read(
      TF.replace('min_replicas = "2"', 'min_replicas = 0\ntarget_cpu_utilization_percentage = 33'),
    )
    expect([
      ignored.autoscalers[0].spec.minReplicas,
      codes(ignored).filter((code) => code === 'ignored').length,
    ]).toEqual([1, 2])
  })

  test('an unresolved name is a warning, since the policy is whole', async () => {
    const { autoscalers, warnings } = await read(TF.replace('"team-a"', 'var.space'))
    expect([autoscalers[0].metadata, warnings[0].message]).toEqual([
      { name: 'shop' },
      expect.stringContaining('var.space'),
    ])
  })
})

describe('tfvars', () => {
  test("takes the module's own defaults, and 0 as unset", async () => {
    const rules = (selectPolicy, value, periodSeconds) => ({
      stabilizationWindowSeconds: 300,
      selectPolicy,
      policies: [{ type: 'Percent', value, periodSeconds }],
    })
    const behavior: any = { scaleUp: rules('Max', 100, 15), scaleDown: rules('Min', 25, 60) }
    const spec = { maxReplicas: 10, metrics: [utilization('cpu', 75), external('q')], behavior }
    expect(await read(TFVARS)).toEqual({ autoscalers: [autoscaler(spec, { labels: { tier: 'web' } })], warnings: [] })
  })

  test.each([
    ['enabled = true', 'enabled = false', 'enabled is not true'],
    ['"deployment"', '"job"', 'podResourceType is "job"'],
    ['"10"', '2', 'minReplicas (2) is not below maxReplicas (2)'],
  ])('makes none with %s as %s', async (from, to, why) => {
    expect(await read(TFVARS.replace(from, to))).toMatchObject({
      autoscalers: [],
      warnings: [{ message: expect.stringContaining(why) }],
    })
  })

  test('names what the module would drop', async () => {
    expect((await read(TFVARS.replace('metrics =', 'metrix ='))).warnings[0].message).toContain('"metrix"')
  })
})

test.each([YAML, TF, TFVARS])('file %# reads the same when saved on Windows', async (text) => {
  const windows = `\ufeff${text.replaceAll('\n', '\r\n')}`
  expect(await read(windows)).toEqual(await read(text))
  expect(await importFile(Buffer.from(windows, 'utf16le'))).toEqual(await read(text))
})

test.each([
  ['nothing', '# only a comment\n', 'The file is empty'],
  ['prose', 'hello there', 'Line 1: This is not a Kubernetes object'],
  ['broken YAML', 'kind: List\nitems: [\n  a: b: c', 'Line 3: This is not valid YAML'],
  [
    'a repeated key',
    YAML.replace('      minReplicas: 2', '      maxReplicas: 2'),
    'Line 23: "maxReplicas" is given twice',
  ],
  ['a misspelt field', YAML.replace('minReplicas', 'minReplica'), 'Line 23: spec.minReplica'],
  ['min above max', YAML.replace('minReplicas: 2', 'minReplicas: 9'), 'Line 23: spec.minReplicas: The minimum (9)'],
  ['broken HCL', TF.replace('= "2"', '= = 2'), 'Line 12: This cannot be read as Terraform'],
  ['a bad value in HCL', TF.replace('"25"', '"1GB"'), 'Line 29: spec.metrics.0.pods.target.averageValue'],
  ['a bad value in tfvars', TFVARS.replace('averageValue = 10', 'averageValue = "1K"'), 'Line 16: '],
  ['a variable with no default', TF.replace('default = 6', ''), /Line 13: .*var\.most/],
  [
    'a local that holds itself',
    `locals {\n a = [local.a, local.a]\n}\n${TF.replace('var.most', 'local.a')}`,
    'local.a',
  ],
  ['a dynamic block', TF.replace('behavior {', 'dynamic "behavior" {'), 'dynamic "behavior"'],
  ['deep YAML', '['.repeat(100_000), 'more than 40 levels'],
  ['deep HCL', `a = ${'['.repeat(100_000)}`, 'more than 40 levels'],
  ['an alias that holds itself', 'a: &a [*a]', 'cannot be expanded'],
  ['JSON Lines', '{"a":1}\n'.repeat(130_000), 'Line 2: A second JSON value'],
  ['Terraform in its fence', `\`\`\`hcl\n${TF}\`\`\``, 'Line 1: This is a Markdown fence'],
  ['a large file', ' '.repeat(1_100_000), '1 MiB'],
])('refuses %s', (_, text, message) => expect(read(text)).rejects.toThrow(message))

test('the HCL parser works again after a file that overwhelms it', async () => {
  await expect(read(`a = ${'!'.repeat(200_000)}true`)).rejects.toMatchObject({ status: 400 })
  expect((await read(TF)).autoscalers).toHaveLength(1)
})

test('one sender cannot fill the queue', async () => {
  const sent = await Promise.allSettled([...'aaaaab'].map((sender) => importFile(Buffer.from(YAML), sender)))
  expect(sent.map((one: any) => one.reason?.status ?? 200)).toEqual([200, 200, 200, 200, 429, 200])
})

describe('round trips', () => {
  const notes = fc.dictionary(fc.constantFrom('note', 'example.com/why'), awkwardText, { minKeys: 1 })
  test.each([
    ['yaml', specs, 'annotations'],
    ['terraform', fullSpecs(), 'annotations'],
    ['tfvars', fullSpecs({ forModule: true }), 'labels'],
  ] as const)('%s', (format, arbitrary, field) =>
    fc.assert(
      fc.asyncProperty(arbitrary, notes, async (spec, text) => {
        const hpa = autoscaler({ minReplicas: undefined, ...spec }, { [field]: text })
        expect(await first(exportAutoscaler(hpa, format).text)).toEqual(hpa)
      }),
      { ...SEEDED, numRuns: 60 },
    ),
  )
})

test('what a format cannot hold is a warning, in the text too', () => {
  const container: any = {
    type: 'ContainerResource',
    containerResource: { ...(utilization('cpu', 50) as any).resource, container: 'a\nb = 1' },
  }
  const hpa = autoscaler({ minReplicas: 6, metrics: [container], behavior: { scaleUp: { tolerance: '50m' } } })
  expect(codes(exportAutoscaler(hpa, 'terraform'))).toEqual(['tolerance'])
  expect(codes(exportAutoscaler(SHOP, 'terraform'))).toEqual(['behavior'])
  const tfvars = exportAutoscaler(hpa, 'tfvars')
  expect(codes(tfvars)).toEqual(['tolerance', 'pinned', 'no-metrics', 'container-metric'])
  expect(tfvars.text).toMatch(/^(# Warning: .*\n){4}\npodResourceType/)
})
