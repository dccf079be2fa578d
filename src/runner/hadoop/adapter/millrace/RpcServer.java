package millrace;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Serves the C++ side's requests one at a time. The Java side never sends a request. */
final class RpcServer {
  interface Handler {
    void handle(Frame request, Frame reply) throws Exception;
  }

  private final Map<String, Handler> handlers = new HashMap<>();
  private Supplier<String> errorSuffix = () -> "";

  void register(String verb, Handler handler) {
    handlers.put(verb, handler);
  }

  /** `supplier` is called for each error reply, and its result is appended to the message. */
  void setErrorSuffix(Supplier<String> supplier) {
    errorSuffix = supplier;
  }

  /** Returns at the end of `requests`. A handler's exception becomes an error reply. */
  void serve(InputStream requests, OutputStream replies) throws IOException {
    DataInputStream in = new DataInputStream(new BufferedInputStream(requests));
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(replies));
    for (Frame request; (request = Frame.read(in)) != null; ) {
      Frame reply = new Frame().add("ok");
      try {
        handlers.get(request.nextString()).handle(request, reply);
      } catch (Exception failure) {
        failure.printStackTrace();
        reply = new Frame().add("error").add(getMessage(failure) + errorSuffix.get());
      }
      reply.write(out);
    }
  }

  /** Returns the message of `failure`, without the stack trace that a RemoteException appends. */
  private static String getMessage(Exception failure) {
    String message = failure.getMessage();
    return message == null ? failure.toString() : stripStackTrace(message);
  }

  /** Also joins the remaining lines, because an error message is one line. */
  static String stripStackTrace(String message) {
    return message.split("\n\tat ", 2)[0].trim().replaceAll("\\s*\n\\s*", " ");
  }
}
