FROM python:3.11-slim

# For Chinese labels in the report's figures.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements/core.txt /source && rm -rf /source

# A new volume takes the owner of the folder that it is mounted on.
RUN install -d -o 1000 -g 1000 /lab

USER 1000:1000
ENV HOME=/tmp
WORKDIR /study
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health', timeout=5)"]
CMD ["soundalike", "serve", "/study", "--host", "0.0.0.0"]
