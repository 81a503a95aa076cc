/** `tag` is what people would call its version: the tag, else the start of its digest, else `latest`. */
export function splitImage(image: string): { repository: string; tag: string } {
  const [named = '', digest] = image.split('@')
  const [, repository = named, tag] = /^(.*):([^/:]+)$/.exec(named) ?? []
  return { repository, tag: tag ?? (digest ? `@${digest.replace(/^\w+:/, '').slice(0, 12)}` : 'latest') }
}
