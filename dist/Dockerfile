# SPDX-License-Identifier: LGPL-2.1-or-later
# The exporter alone; the host loads the module. From the top of the tree:
#
#   docker build -f dist/Dockerfile -t kpcm .
#   docker run --device /dev/pcm --group-add "$(stat -c %g /dev/pcm)" \
#       --cap-drop ALL --read-only -p 127.0.0.1:9738:9738 kpcm

FROM debian:12-slim AS build
WORKDIR /src
COPY user/packages user/
RUN apt-get update && \
	apt-get install -y --no-install-recommends $(grep -v '^#' user/packages)
COPY . .
RUN make -j "$(nproc)" BUILD=/build DESTDIR=/staged install-user

FROM debian:12-slim
RUN apt-get update && \
	apt-get install -y --no-install-recommends libjansson4 libmicrohttpd12 \
		libncursesw6 libnl-genl-3-200 libpfm4 && \
	rm -rf /var/lib/apt/lists/*
COPY --from=build /staged/usr/local/bin/ /usr/local/bin/
COPY --from=build /staged/usr/local/lib/kpcm/ /usr/local/lib/kpcm/
USER 65534:65534
EXPOSE 9738
ENTRYPOINT ["kpcm"]
# These are the container's addresses. Docker's -p decides who reaches them.
CMD ["serve", "-l", "0.0.0.0", "--via", "ioctl"]
