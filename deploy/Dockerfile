# From the repository's root: docker build --file deploy/Dockerfile --tag playfield-server .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package playfield_server && strip target/release/playfield-server

FROM debian:bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner 1000 --group 1000 --mode 700 /data /fleet
COPY --from=build /source/target/release/playfield-server /usr/local/bin/
USER 1000:1000
EXPOSE 3210/tcp 3210/udp
ENTRYPOINT ["playfield-server", "--data-dir", "/data"]
CMD ["lobby", "--bind", "0.0.0.0:3210", "--unlisted", "--json-logs"]
