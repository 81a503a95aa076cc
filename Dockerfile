FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /src/package.json ./
COPY --from=build /src/bin/trimtab.js bin/
COPY --from=build /src/dist dist
# A number, so that Kubernetes can tell that it is not root. Any other will do: nothing is written.
USER 1000
ENV TRIMTAB_HOST=0.0.0.0
EXPOSE 3000
ENTRYPOINT ["node", "bin/trimtab.js"]
CMD ["--team"]
