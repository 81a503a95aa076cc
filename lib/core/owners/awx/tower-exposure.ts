import type { ExposureRules, ManagedEntry } from '@/lib/core/features/exposure/owner-rules'
import { loss } from '@/lib/core/features/exposure/traffic'
import { findIn } from '@/lib/core/model/chain'
import type { Warning } from '@/lib/core/model/plan'
import { generatedHost, httpRule, refuseOthers, runEnded } from './operator-entry'
import { operatorFailure } from './resource'
import { TOWER } from './tower-resource'

const TYPE = '/spec/tower_ingress_type'
const OPTIONS: ManagedEntry['options'] = { Route: [], Ingress: ['host'] }

export const towerExposure: ExposureRules = {
  // The operator's template names no type, so it never resets one.
  serviceType: ({ chain }) => (findIn(chain, TOWER) ? 'direct' : undefined),

  managedEntry({ facts, chain }) {
    const resource = findIn(chain, TOWER)
    if (!resource) return undefined
    const { name } = resource.metadata
    const { tower_ingress_type: type = 'ingress', tower_hostname: hostname } = resource.spec ?? {}
    const service = `${name}-service`
    return {
      resource,
      service,
      path: TYPE,
      // The role compares case-sensitively, and makes nothing for any other word.
      current: type === 'ingress' ? 'Ingress' : type === 'route' ? 'Route' : 'None',
      names: { Route: name, Ingress: `${name}-ingress` },
      options: OPTIONS,
      idle: runEnded(resource),
      blocked: [operatorFailure(resource)],
      traffic(kind) {
        const route = {
          host: generatedHost(facts, resource),
          tls: { termination: 'edge', plainHttp: 'Redirect' },
        } as const
        return {
          rules: [httpRule(service, kind === 'Route' ? route : { host: hostname ?? 'example-tower.test' })],
          losses: [],
        }
      },
      write(to, { rules: [rule] }, options) {
        const edits = { [TYPE]: to.toLowerCase() }
        if (to === 'None') return { edits, losses: [] }
        refuseOthers(resource, to, OPTIONS[to], options)
        const losses: Warning[] = []
        if (to === 'Route') {
          if (type !== 'route' && rule?.host)
            losses.push(
              loss('host', `Tower's Route takes no host: ${rule.host} is replaced by one that the cluster makes up.`),
            )
          return { edits, losses }
        }
        if (rule?.tls) losses.push(loss('tls', "Tower's Ingress has no TLS, so sign-ins travel in plain HTTP."))
        // A host of Tower's own, kept from its last Ingress, beats the one that the cluster made up for its Route.
        const host = options.host ?? (type === 'route' ? (hostname ?? rule?.host) : rule?.host)
        if (!options.host && rule?.host && host !== rule.host)
          losses.push(loss('host', `The host changes from ${rule.host} to ${host}.`))
        return { edits: { ...edits, ...(host && { '/spec/tower_hostname': host }) }, losses }
      },
    }
  },
}
