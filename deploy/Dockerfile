# The server build: no GPU libraries and no window system. From the repository's root:
#   docker build --file deploy/Dockerfile --tag emberline .
FROM rust:1.95-slim-bookworm AS build
# The browser viewer takes one library from npm.
RUN apt-get update && apt-get install --yes --no-install-recommends nodejs npm
WORKDIR /source
COPY . .
# The browser viewer, which the daemon serves at /view.
RUN scripts/build-web
RUN cargo build --release --locked --package emberline --no-default-features

FROM debian:bookworm-slim
RUN install --directory --owner 10001 --group 10001 --mode 700 /var/lib/emberline
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/emberline /usr/local/bin/
COPY deploy/emberline.toml /etc/emberline/
ENV EMBERLINE_CONFIG=/etc/emberline/emberline.toml
USER 10001:10001
VOLUME /var/lib/emberline
EXPOSE 4700/udp 4700/tcp 4701/tcp
ENTRYPOINT ["emberline"]
CMD ["serve"]
