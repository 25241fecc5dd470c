# One image for Airflow and Spark, since a driver and its executors need the same Python and code.
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless procps curl \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /source/
RUN pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source

# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --create-home --uid 1000 followlens \
    && install --directory --owner followlens --mode 700 /data/home /data/storage
USER followlens
WORKDIR /home/followlens
ENV FOLLOWLENS_HOME=/data/home

CMD ["followlens", "up"]
