version: v2
modules:
  - path: protos
lint:
  use:
    - STANDARD
  except:
    # As in Google's AIPs, the methods on a run return the Run itself.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
