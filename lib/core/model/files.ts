import { Problem } from './problem'

export const MAX_FILE_BYTES = 1024 * 1024
export const MAX_NESTING = 40

export function checkFileSize(bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return
  throw new Problem(413, 'too-large', 'The file is over the limit of 1 MiB. Keep only the part that you need.')
}

export function badFile(line: number | undefined, message: string, field?: string): Problem {
  return new Problem(400, 'bad-file', line ? `Line ${line}: ${message}` : message, { field })
}

export function tooDeep(line?: number): Problem {
  return badFile(line, `The file is nested more than ${MAX_NESTING} levels deep, which is the limit.`)
}
