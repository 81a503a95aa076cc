import { describe, expect, it } from 'vitest'
import { dataPathSchema } from '@/lib/core/owners/awx/postgres-layout'
import { hostSchema, oneOf, portSchema, SERVICE_TYPES, sourceRangesSchema, splitList, urlPathSchema } from './inputs'

const SCHEMAS = {
  host: hostSchema,
  port: portSchema,
  path: urlPathSchema,
  data: dataPathSchema,
  ranges: sourceRangesSchema,
  type: oneOf(SERVICE_TYPES),
}

describe('inputs', () => {
  it.for([
    ['host', ' Shop.Example.COM. ', 'shop.example.com'],
    ['host', '*.apps.example.com', '*.apps.example.com'],
    ['port', ' 8080 ', 8080],
    ['port', 'HTTP', 'http'],
    ['path', ' /Cart/v1 ', '/Cart/v1'],
    ['data', '/srv/pg/data/', '/srv/pg/data'],
    ['type', ' loadbalancer', 'LoadBalancer'],
    ['ranges', splitList('192.0.2.0/24,\r\n 2001:DB8::/32\r\n192.0.2.0/24\r\n'), ['192.0.2.0/24', '2001:db8::/32']],
  ] as const)('read the %s %o as people type it', ([name, typed, clean]) =>
    expect(SCHEMAS[name].parse(typed)).toEqual(clean),
  )

  it.for([
    ['host', 'https://shop.example.com', 'no scheme'],
    ['host', 'shop.example.com:443', 'no scheme'],
    ['host', '192.0.2.1', 'not an IP address'],
    ['host', 'shop..example.com', 'DNS name'],
    ['host', 'bücher.example', 'ASCII'],
    ['host', `${'a'.repeat(64)}.example.com`, '63'],
    ['host', 'a.'.repeat(1e5), '253'],
    ['host', '', 'DNS name'],
    ['port', 0, '1 to 65535'],
    ['port', 65536, '1 to 65535'],
    ['port', 80.5, '1 to 65535'],
    ['port', '-1', '1 to 65535'],
    ['path', 'cart', 'starts with /'],
    ['path', '/a b', 'no spaces'],
    ['path', '/a/../b', '".."'],
    ['data', 'data/pg', 'absolute'],
    ['data', "/srv/it's/pg", 'absolute'],
    ['data', '/srv/../etc/pg', '".."'],
    ['data', '/pgdata', 'parent folder'],
    ['ranges', ['192.0.2.1'], '192.0.2.1/32'],
    ['ranges', ['192.0.2.7/24'], 'write 192.0.2.0/24'],
    ['ranges', ['192.0.2.0/33'], 'not a CIDR'],
    ['ranges', ['10.1/16'], 'not a CIDR'],
    ['ranges', ['010.0.0.0/8'], 'not a CIDR'],
    ['ranges', [''], 'not a CIDR'],
  ] as const)('name what is wrong with a %s (%#)', ([name, typed, cause]) =>
    expect(SCHEMAS[name].safeParse(typed).error?.issues[0].message).toContain(cause),
  )
})
