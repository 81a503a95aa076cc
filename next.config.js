const SECURITY_HEADERS = {
  'X-Content-Type-Options': 'nosniff',
  'X-Frame-Options': 'DENY',
  // With no-referrer, browsers would send "Origin: null" from Trimtab's own forms.
  'Referrer-Policy': 'same-origin',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Permissions-Policy': 'camera=(), microphone=(), geolocation=(), payment=(), usb=()',
}

/** @type {import('next').NextConfig} */
const config = {
  output: 'standalone',
  outputFileTracingRoot: import.meta.dirname,
  outputFileTracingExcludes: { '*': ['node_modules/sharp/**', 'node_modules/@img/**'] },
  // The HCL parser is loaded by another process, which tracing cannot follow.
  outputFileTracingIncludes: {
    '/api/v1/autoscalers/import': ['node_modules/{@cdktn/hcl2json,fs-extra,graceful-fs,jsonfile,universalify}/**'],
  },
  images: { unoptimized: true },
  // `npm run typecheck` does this, so that a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  poweredByHeader: false,
  devIndicators: false,
  agentRules: false,
  // Next would turn 127.0.0.1 into localhost in redirects, where the cookie is not set.
  skipProxyUrlNormalize: true,
  allowedDevOrigins: ['127.0.0.1'],
  // They would print the launch token, and what people type into forms.
  logging: { incomingRequests: false, serverFunctions: false },
  experimental: { serverActions: { bodySizeLimit: '1mb' } },
  headers: async () => [
    { source: '/:path*', headers: Object.entries(SECURITY_HEADERS).map(([key, value]) => ({ key, value })) },
    // Pages get their policy, with its nonce, from proxy.ts.
    {
      source: '/api/:path*',
      headers: [{ key: 'Content-Security-Policy', value: "default-src 'none'; frame-ancestors 'none'" }],
    },
  ],
}

export default config
