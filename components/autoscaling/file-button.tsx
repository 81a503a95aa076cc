'use client'

import { Upload } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { Button } from '@/components/ui/button'

export function FileButton({ label, onFile }: { label: string; onFile(file: File): void }): ReactNode {
  const input = useRef<HTMLInputElement>(null)
  return (
    <>
      <Button icon={Upload} onClick={() => input.current!.click()}>
        {label}
      </Button>
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) onFile(target.files[0])
          // So that the same file can be chosen again once it is mended.
          target.value = ''
        }}
      />
    </>
  )
}
