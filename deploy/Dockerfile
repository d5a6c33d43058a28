FROM python:3.14.8-slim-trixie AS base
ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore
# A new named volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home deskhand && install -d -o deskhand -g deskhand /data

# tests/deploy runs this stage's COPY and RUN lines without Docker, so keep their paths relative.
FROM base
WORKDIR /app
COPY requirements/runtime.txt requirements/
RUN pip install --requirement requirements/runtime.txt
COPY pyproject.toml README.md LICENSE ./
COPY libs libs/
COPY services services/
RUN pip install --no-deps . && pip check

USER 10001
EXPOSE 8000
CMD ["deskhand", "--help"]
