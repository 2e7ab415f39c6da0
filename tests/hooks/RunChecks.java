package didyoumean;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.opensearch.OpenSearchStatusException;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.common.xcontent.json.JsonXContent;
import org.opensearch.core.rest.RestStatus;
import org.opensearch.core.xcontent.DeprecationHandler;
import org.opensearch.core.xcontent.NamedXContentRegistry;
import org.opensearch.core.xcontent.XContentBuilder;
import org.opensearch.core.xcontent.XContentParser;

/** Runs Checks on the answers and replies that test_checks.py writes to standard input. */
public final class RunChecks {
    public static void main(String[] arguments) throws IOException {
        try (XContentBuilder out = new XContentBuilder(JsonXContent.jsonXContent, System.out).startObject()) {
            for (Map.Entry<String, Object> each : parser(System.in.readAllBytes()).map().entrySet()) {
                out.field(each.getKey(), run((Map<?, ?>) each.getValue()));
            }
            out.endObject();
        }
    }

    private static Map<String, Object> run(Map<?, ?> vector) {
        List<String> sent = new ArrayList<>();
        Checks checks = new Checks(body -> {
            sent.add(body.toStringUtf8());
            return reply(((Map<?, ?>) vector.get("replies")).get(body.toStringUtf8()));
        });
        Message answer = Message.method("Rescue").parseResponse(new ByteArrayInputStream(bytes(vector.get("answer"))));
        checks.findings(answer).join();
        Checks.Findings found = checks.findings(answer).join();
        Map<String, String> passed = new HashMap<>();
        found.passed().forEach((position, text) -> passed.put(position.toString(), text));
        return Map.of("passed", passed, "failed", found.failed(), "sent", sent.stream().sorted().toList());
    }

    private static CompletableFuture<SearchResponse> reply(Object reply) {
        try {
            XContentParser parser = parser(bytes(reply));
            return parser(bytes(reply)).map().get("status") instanceof Integer status
                    ? CompletableFuture.failedFuture(new OpenSearchStatusException("failed", RestStatus.fromCode(status)))
                    : CompletableFuture.completedFuture(SearchResponse.fromXContent(parser));
        } catch (IOException error) {
            throw new IllegalArgumentException(error);
        }
    }

    private static byte[] bytes(Object base64) {
        return Base64.getDecoder().decode((String) base64);
    }

    private static XContentParser parser(byte[] json) throws IOException {
        return JsonXContent.jsonXContent.createParser(
                NamedXContentRegistry.EMPTY, DeprecationHandler.THROW_UNSUPPORTED_OPERATION, json);
    }
}
