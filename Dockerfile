FROM python:3.12-slim

COPY pyproject.toml constraints.txt README.md /source/
COPY db /source/db
COPY hstar /source/hstar
COPY pipeline /source/pipeline
COPY scripts/packaging /source/scripts/packaging
COPY workers /source/workers
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && useradd --create-home hstar \
    && install --directory --owner hstar /cache

USER hstar
WORKDIR /home/hstar
ENTRYPOINT ["hstar"]
CMD ["worker"]
