import type { Kind } from '@/lib/core/model/kinds'
import { Problem } from '@/lib/core/model/problem'
import type { Target } from '@/lib/core/model/target'
import { formatOwnerFile, learnOwnerFile, mayTeach } from '@/lib/core/owners/declared/teaching'
import type { Caller } from '@/lib/engine/caller'
import { checkWritable } from '@/lib/engine/context'
import { log } from '@/lib/engine/runtime/log'
import { settings } from '@/lib/engine/runtime/settings'
import { engine, ownerFiles } from './engine'
import { callerOn, clusterNames } from './clusters'

/** Locally the file steers only its maker's own writes. */
async function checkTeacher(caller: Caller, kind: Kind): Promise<void> {
  const asked = settings().team ? clusterNames() : []
  const answers = await Promise.all(
    asked.map((name) => engine().read(callerOn(caller, name), (facts) => mayTeach(facts, kind))),
  )
  if (answers.every(Boolean)) return
  const message = `An owner file steers everyone’s changes, so only someone who may update the CRD of ${kind.kind} in every cluster may save or remove one. Download it, and hand it to them.`
  throw new Problem(403, 'forbidden', message)
}

/** The file is made here from the cluster, and never taken from the browser. */
export async function saveOwnerFile(caller: Caller, target: Target, field: string): Promise<void> {
  checkWritable(settings())
  const file = await engine().read(caller, (facts) => learnOwnerFile(facts, target, field))
  await checkTeacher(caller, file)
  if (!(await ownerFiles().save(file, formatOwnerFile(file), caller.user)))
    throw new Problem(409, 'changed-since', `Someone has just saved another owner file for ${file.kind}. Try again.`)
  log.info({ user: caller.user, kind: file.kind, field }, 'owner file saved')
}

export async function forgetOwnerFile(caller: Caller, kind: Kind): Promise<void> {
  checkWritable(settings())
  await checkTeacher(caller, kind)
  await ownerFiles().forget(kind)
  log.info({ user: caller.user, kind: kind.kind }, 'owner file removed')
}
