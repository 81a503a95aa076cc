import { z } from 'zod'
import type { KubeObject, ObjectRef } from './objects'

export const warningSchema = z.object({ code: z.string(), message: z.string(), needsConsent: z.boolean() }).extend({
  snippet: z.string().optional().describe('Text to copy: what to commit instead, or a command to run.'),
})

/** The message of one that needs consent is part of the review's hash, so it must not move with status. */
export type Warning = z.infer<typeof warningSchema>

/** New values by JSON Pointer. A value replaces what is there whole; `undefined` removes it. */
export type Edits = Record<string, unknown>

interface Write {
  /** Its ownerReferences are known to leave this write alone. Git, Helm or Terraform on the object itself still count. */
  ownersAgree?: boolean
  /** It rests on an earlier step, so the server cannot try it yet. */
  unverifiable?: boolean
  /** What to commit where Terraform owns the object. The default is the changed fields. */
  terraform?: string
}

export interface PatchStep extends Write {
  verb: 'patch'
  /** As gathered. The write is refused if its uid or an edited field has changed since. */
  object: KubeObject
  edits: Edits
  /** Through `/scale`, the only edit is `/spec/replicas`. Through `/status`, all are below `/status`. */
  subresource?: 'scale' | 'status' | 'ephemeralcontainers'
  /** A controller is meant to move these fields afterwards, so that is no reversion. */
  transient?: boolean
}

export interface CreateStep extends Write {
  verb: 'create'
  object: KubeObject
  /** Set for routing: the object whose source would take it, or else the reconciler that once had it. */
  beside?: KubeObject
  holder?: ObjectRef
}

export interface DeleteStep extends Write {
  verb: 'delete'
  object: KubeObject
}

/** Holds the later steps back until the cluster has caught up. */
export interface WaitStep {
  verb: 'wait'
  until: Check
}

export type WriteStep = PatchStep | CreateStep | DeleteStep
export type Step = WriteStep | WaitStep

/** One thing that is true once the cluster agrees. Stored with the change, so it holds no secret. */
export type Check = RolloutCheck | HoldsCheck | { type: 'gone'; object: ObjectRef; uid?: string }

/** The workload has rolled out, with exactly `replicas` pods (or within a range) if given. */
export interface RolloutCheck {
  type: 'rollout'
  object: ObjectRef
  replicas?: number | { min: number; max: number }
  afterGeneration?: number
  /** For an Argo Rollout: it need only get beyond the step of this index. */
  pastStep?: number
  /** For an Argo Rollout: it need only have its count of ready pods. Giving `replicas` implies this. */
  anyVersion?: boolean
  blocked?: Blocker[]
  /** This outcome is not what was asked for: once it is reached, the change is blocked for this reason. */
  shortfall?: string
}

export interface HoldsCheck {
  type: 'holds'
  object: ObjectRef
  /**
   * Objects match on the keys given, a list matches if each item given matches some item of it, `{}` matches any
   * object, and null matches absence.
   */
  holds: unknown
  /** Its controller must also have finished a run on this spec, by `status.observedGeneration`. */
  observed?: boolean
  /** What to say until then: "Waiting for the load balancer's address." */
  waiting: string
  blocked?: Blocker[]
}

/** A reason why an unmet check will stay unmet. */
export interface Blocker {
  /** Where to look, if not at the check's own object. */
  object?: ObjectRef
  holds: unknown
  message: string
}

/** How a change is taken back. */
export type Undo =
  /** Put back every field, delete what was created, and create what was deleted. Not for secret values. */
  | { by: 'inverse'; expect?: Check[]; warnings?: Warning[] }
  /** The intent's own `undo` planner, which is given `memo`. `type` names that intent once an undo is undone. */
  | { by: 'planner'; memo: unknown; type?: string }
  | { by: 'nothing'; why: string }

export interface Plan {
  /** One sentence: "Scale web of AWX awx from 1 to 2." */
  summary: string
  /** The object that the person named, or would name: where the chain of owners starts. */
  subject: KubeObject
  /** What remains to be done; none if it is done. A patch that changes nothing is dropped. */
  steps: Step[]
  warnings: Warning[]
  /** What follows from the change, in words. May move with status: it is not part of the review's hash. */
  effects?: string[]
  expect: Check[]
  undo: Undo
  /** Dry-run but never written, such as a pod of a new Deployment. A refusal becomes a warning. */
  trials?: KubeObject[]
  /** Sections that only one kind of review has, such as a quota table or manifests. No secrets. */
  details?: Record<string, unknown>
}

/** What an owner contributes when it redirects a write to a field of its own. To refuse, it throws a Problem. */
export type Redirect = Pick<Plan, 'steps' | 'warnings' | 'effects' | 'expect'>

export function notice(code: string, message: string, snippet?: string): Warning {
  return { code, message, needsConsent: false, ...(snippet && { snippet }) }
}

export function consent(code: string, message: string, snippet?: string): Warning {
  return { ...notice(code, message, snippet), needsConsent: true }
}

export function joinRedirects(...parts: Partial<Redirect>[]): Required<Redirect> {
  return {
    steps: parts.flatMap((part) => part.steps ?? []),
    warnings: parts.flatMap((part) => part.warnings ?? []),
    effects: parts.flatMap((part) => part.effects ?? []),
    expect: parts.flatMap((part) => part.expect ?? []),
  }
}
