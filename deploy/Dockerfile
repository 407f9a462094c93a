# One image for every service and command. From the checkout's root:
#   docker build -f deploy/Dockerfile -t casewright:local .
FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
COPY . .
# As constraints, the pins choose versions but bring in none of the development packages.
RUN pip install -c requirements.lock hatchling \
    && hatchling build -t wheel \
    && python -m venv /opt/casewright \
    && /opt/casewright/bin/pip install -c requirements.lock dist/*.whl

FROM python:3.11-slim-bookworm
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/casewright casewright \
    && install -d -o casewright -g casewright /var/lib/casewright/mailbox /var/lib/casewright/.cache
COPY --from=build /opt/casewright /opt/casewright
ENV PATH=/opt/casewright/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    CASEWRIGHT_HOST=0.0.0.0
USER 10001:10001
WORKDIR /var/lib/casewright
EXPOSE 8080
ENTRYPOINT ["casewright"]
CMD ["--help"]
