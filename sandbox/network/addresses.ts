// Every address is reserved for documentation (RFC 2606 and 5737), so none leads anywhere.

export const APPS_DOMAIN = 'apps.example.com'
export const ROUTER_HOST = `router.${APPS_DOMAIN}`
export const ROUTER_IP = '198.51.100.10'
export const GATEWAY_IP = '198.51.100.20'

export function loadBalancerIp(serial: number): string {
  return `203.0.113.${10 + (serial % 240)}`
}
