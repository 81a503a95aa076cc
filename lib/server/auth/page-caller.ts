import { headers } from 'next/headers'
import { redirect } from 'next/navigation'
import { isProblem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { resolveCaller } from './caller'
import { PATH_HEADER, signInPath } from './way-back'

/** For pages. Someone who is not signed in is sent to /sign-in, and back here afterwards. */
export async function pageCaller(cluster?: string): Promise<Caller> {
  const given = await headers()
  try {
    return await resolveCaller({ headers: given, method: 'GET', cluster })
  } catch (error) {
    if (!isProblem(error) || error.status !== 401) throw error
    redirect(signInPath(given.get(PATH_HEADER), error.code))
  }
}

/** For server actions. It throws instead of redirecting, so that the form keeps what was typed. */
export async function actionCaller(cluster: string, tabUser: string): Promise<Caller> {
  return resolveCaller({ headers: await headers(), method: 'POST', cluster: cluster || undefined, tabUser })
}
