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
breaking:
  use:
    - FILE
  except:
    # The release that is compared against had no language options. They never reach the wire.
    - FILE_SAME_CSHARP_NAMESPACE
    - FILE_SAME_GO_PACKAGE
    - FILE_SAME_JAVA_MULTIPLE_FILES
    - FILE_SAME_JAVA_OUTER_CLASSNAME
    - FILE_SAME_JAVA_PACKAGE
