# lehmer for a rented GPU. Build it in a folder that has the .deb. See docs/install.md.
FROM debian:12-slim
COPY lehmer_*.deb /tmp/lehmer.deb
RUN apt-get update \
 && apt-get install -y --no-install-recommends /tmp/lehmer.deb ca-certificates python3 python3-requests \
 && rm -r /tmp/lehmer.deb /var/lib/apt/lists/*

# NVIDIA's container runtime brings the driver, and nothing more of CUDA is needed.
ENV NVIDIA_VISIBLE_DEVICES=all
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility

# All that a run keeps, its timings too, is in the folder that is mounted here.
ENV XDG_CACHE_HOME=/work/cache
WORKDIR /work
CMD ["lehmer-gimps", "run", "/work"]
