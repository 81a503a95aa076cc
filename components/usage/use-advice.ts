import pLimit from 'p-limit'
import { useEffect, useState } from 'react'
import { usePortal } from '@/lib/client/portal'
import { callApi } from '@/lib/client/use-api'
import type { Advice, AdviceRequest } from '@/lib/core/features/advice/advice'
import type { Result } from '@/lib/core/model/problem'

export type Question = Pick<AdviceRequest, 'target' | 'component'>

/** Advice for many apps, by each question's JSON, as it arrives. Two are asked at a time, to spare Prometheus. */
export function useAdvice(questions: Question[]): ReadonlyMap<string, Result<Advice>> {
  const { cluster } = usePortal()
  const [{ ask, asked }] = useState(() => ({ ask: pLimit(2), asked: new Set<string>() }))
  const [answers, setAnswers] = useState(new Map<string, Result<Advice>>())
  useEffect(() => () => (ask.clearQueue(), asked.clear()), [ask, asked])
  useEffect(() => {
    for (const question of questions) {
      const key = JSON.stringify(question)
      if (asked.has(key)) continue
      asked.add(key)
      void ask(async () => {
        const answer = await callApi<Advice>(cluster, 'POST', '/advice', question)
        if (answer.error?.code === 'no-prometheus') ask.clearQueue()
        setAnswers((known) => new Map(known).set(key, answer))
      })
    }
  }, [ask, asked, cluster, questions])
  return answers
}
