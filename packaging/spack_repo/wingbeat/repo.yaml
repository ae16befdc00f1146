repo:
  namespace: wingbeat
  api: v2.0
