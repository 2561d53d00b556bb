FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv --without-pip /opt/rnn-lens \
    && python -m pip --python /opt/rnn-lens/bin/python install --no-cache-dir .

FROM python:3.13-slim
RUN useradd --uid 1000 --user-group --create-home lens && install -d -o lens -g lens /data
COPY --from=build /opt/rnn-lens /opt/rnn-lens
ENV PATH=/opt/rnn-lens/bin:$PATH RNN_LENS_DATA=/data
# By number, so that an orchestrator can tell that it is not root.
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 8000
# The slim image has no curl. http.client, unlike urllib, ignores the proxy that Docker may pass in.
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["rnn-lens", "--host", "0.0.0.0", "--no-browser"]
