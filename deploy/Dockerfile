# From the repository's root:
#
#   docker build -f deploy/Dockerfile -t clsweep .
#   docker run -e CLSWEEP_TOKEN -p 8737:8737 -v clsweep:/var/lib/clsweep clsweep
#
# The image has PoCL. For an NVIDIA GPU, add --gpus all.
FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates
COPY . /source
RUN /source/scripts/build clsweep-program

FROM debian:12-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates libbenchmark1debian libssl3 \
      ocl-icd-libopencl1 pocl-opencl-icd zlib1g \
 && rm -rf /var/lib/apt/lists/* \
 && echo libnvidia-opencl.so.1 >/etc/OpenCL/vendors/nvidia.icd \
 && useradd --system --uid 999 --create-home --home-dir /var/lib/clsweep clsweep
COPY --from=build /source/build/bin/clsweep /source/build/bin/clsweep-worker /usr/local/bin/
USER 999
ENV HOME=/var/lib/clsweep CLSWEEP_DB=/var/lib/clsweep/results.db NVIDIA_DRIVER_CAPABILITIES=compute
VOLUME /var/lib/clsweep
EXPOSE 8737
ENTRYPOINT ["clsweep"]
CMD ["serve", "--listen", "0.0.0.0:8737"]
