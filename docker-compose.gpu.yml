# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --build
# Needs the NVIDIA Container Toolkit.
x-gpu: &gpu
  build:
    args: { TORCH_INDEX: "https://pypi.org/simple" }
  deploy:
    resources:
      reservations:
        devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

services:
  sidecar: *gpu
  seed: *gpu
