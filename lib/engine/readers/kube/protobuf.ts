import { LRUCache } from 'lru-cache'
import { PbfReader } from 'pbf'

/** Reads the value that the reader is at, as JSON would give it. Undefined leaves the field out. */
export type Decoder<T = unknown> = (reader: PbfReader) => T

/** The fields to read, each with its number in Kubernetes' generated.proto. The rest are skipped. */
type Fields = Record<string, [number: number, decoder: Decoder, many?: 'list' | 'map']>

export const PROTOBUF = 'application/vnd.kubernetes.protobuf'

/** Protobuf sends the empty strings that JSON leaves out. */
export const text: Decoder<string | undefined> = (reader) => reader.readString() || undefined
export const whole: Decoder<number> = (reader) => reader.readVarint(true)
export const flag: Decoder<boolean> = (reader) => reader.readBoolean()

const words = new LRUCache<string, string>({ max: 10_000, memoMethod: (first) => first })

/** A text that many objects repeat, and that is kept in memory once. */
export const word: Decoder<string | undefined> = (reader) => words.memo(reader.readString()) || undefined

export function message<T = Record<string, unknown>>(fields: Fields): Decoder<T> {
  const byNumber: { name: string; decoder: Decoder; many?: string }[] = []
  for (const [name, [number, decoder, many]] of Object.entries(fields)) byNumber[number] = { name, decoder, many }
  return (reader) => {
    const read: Record<string, unknown> = {}
    const end = reader.readVarint() + reader.pos
    for (let number; (number = reader.nextField(end));) {
      const field = byNumber[number]
      const value = field?.decoder(reader)
      if (!field || value === undefined) continue
      if (field.many === 'list') ((read[field.name] ??= []) as unknown[]).push(value)
      else if (field.many === 'map') {
        const entry = value as { key: string; value?: unknown }
        ;((read[field.name] ??= {}) as Record<string, unknown>)[entry.key] = entry.value ?? ''
      } else read[field.name] = value
    }
    return read as T
  }
}

export function mapOf(value: Decoder): [Decoder, 'map'] {
  return [message({ key: [1, text], value: [2, value] }), 'map']
}

/** A message around one value. */
function unwrap<T>(decoder: Decoder<T>): Decoder<T | undefined> {
  const wrapper = message<{ value?: T }>({ value: [1, decoder] })
  return (reader) => wrapper(reader).value
}

export const quantity = unwrap(text)
export const time = unwrap((reader) => `${new Date(1000 * whole(reader)).toISOString().slice(0, -5)}Z`)

export function listOf(item: Decoder): Decoder {
  const metadata = message({ resourceVersion: [2, text], continue: [3, text], remainingItemCount: [4, whole] })
  return message({ metadata: [1, metadata], items: [2, item, 'list'] })
}

/** A refusal comes in the format that was asked for. */
export const STATUS = message({ message: [3, text] })

const MAGIC_BYTES = 4

/** A reply is `k8s\0`, and then an envelope with the object in its second field. */
export function decodeReply(bytes: Buffer, decoder: Decoder): unknown {
  const reader = new PbfReader(bytes.subarray(MAGIC_BYTES))
  for (let number; (number = reader.nextField());) if (number === 2) return decoder(reader)
  throw new Error('its reply holds no object')
}
