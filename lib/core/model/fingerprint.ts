/** Eight hex digits (FNV-1a) that name an object after its content. It hides nothing, so never pass it a secret. */
export function fingerprint(text: string): string {
  const hash = new TextEncoder().encode(text).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5)
  return (hash >>> 0).toString(16).padStart(8, '0')
}
