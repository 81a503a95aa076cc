// Prints the path of conda-forge's git, helm or kustomize, which it downloads on first use.
import { z } from 'zod'
import { fetchProgram } from '@/lib/engine/programs/locate'

console.log((await fetchProgram(z.enum(['git', 'helm', 'kustomize']).parse(process.argv[2]), console.error)).path)
