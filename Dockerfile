FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build
RUN mkdir /programs && for name in helm kustomize; do cp "$(npx tsx scripts/program.ts $name)" /programs/; done

FROM node:24-bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git openssh-client && rm -rf /var/lib/apt/lists/*
COPY --from=build /programs /usr/local/bin
WORKDIR /app
COPY --from=build /src/package.json /src/LICENSE ./
COPY --from=build /src/bin/trimtab.js bin/
COPY --from=build /src/dist dist
# A number, so that Kubernetes can tell that it is not root. Any other will do: only /tmp is written.
USER 1000
ENV TRIMTAB_HOST=0.0.0.0
EXPOSE 3000
ENTRYPOINT ["node", "bin/trimtab.js"]
CMD ["--team"]
