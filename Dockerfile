FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --omit=optional --ignore-scripts

FROM node:24-slim
ENV NODE_ENV=production DROVER_DATA_DIR=/var/lib/drover
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/bin bin
COPY --from=build /app/dist dist
COPY --from=build /app/prisma/migrations prisma/migrations
RUN ln -s /app/bin/drover.js /usr/local/bin/drover && install -d -o 1000 -g 1000 -m 700 /var/lib/drover
USER 1000:1000
EXPOSE 7420
ENTRYPOINT ["drover"]
CMD ["serve", "--host", "0.0.0.0"]
