/** `tag` is what people would call its version: the tag, else the start of its digest, else `latest`. */
export function splitImage(image: string): { repository: string; tag: string } {
  const [named = '', digest] = image.split('@')
  const [, repository = named, tag] = /^(.*):([^/:]+)$/.exec(named) ?? []
  return { repository, tag: tag ?? (digest ? `@${digest.replace(/^\w+:/, '').slice(0, 12)}` : 'latest') }
}

/** Of an app's images, the one that is named after it or its kind, as a sidecar's seldom is; else the first. */
export function mainImage({
  name,
  kind,
  images,
}: {
  name: string
  kind: string
  images: string[]
}): string | undefined {
  const names = [name, kind.toLowerCase()]
  return images.find((image) => names.includes(splitImage(image).repository.split('/').at(-1)!)) ?? images[0]
}
