import { expect, test } from 'vitest'
import { podSizes } from './pod-sizes'

const container = (cpu: string, limits = {}, more = {}) => ({ resources: { requests: { cpu }, limits }, ...more })
const sizesOf = (spec) => podSizes({ spec } as any)

test('a pod’s size is that of its containers and sidecars, and has a limit only if each of them has', () => {
  const containers = [container('250m', { cpu: '1', memory: '1Gi' })]
  const initContainers = [container('8'), container('250m', { memory: '1Gi' }, { restartPolicy: 'Always' })]
  expect(sizesOf({ containers, initContainers })).toEqual({ cpuRequest: 0.5, memoryLimit: 2 ** 31 })
  expect(sizesOf({ containers, resources: { limits: { cpu: '2' } } })).toMatchObject({ cpuRequest: 0.25, cpuLimit: 2 })
})
