package didyoumean;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.common.xcontent.XContentHelper;
import org.opensearch.common.xcontent.json.JsonXContent;
import org.opensearch.core.common.Strings;
import org.opensearch.core.common.io.stream.StreamOutput;
import org.opensearch.core.xcontent.MediaTypeRegistry;
import org.opensearch.core.xcontent.XContentBuilder;
import org.opensearch.search.SearchExtBuilder;

/**
 * The `ext` section of a reply, for a copy of that reply. User Behavior Insights writes its query's id there from
 * a subclass of the response, which a copy would lose.
 */
final class ReplyExt extends SearchExtBuilder {
    private final Map<String, Object> fields;

    private ReplyExt(Map<String, Object> fields) {
        this.fields = fields;
    }

    @SuppressWarnings("unchecked")
    static List<SearchExtBuilder> of(SearchResponse response) {
        String json = Strings.toString(MediaTypeRegistry.JSON, response);
        Object ext = XContentHelper.convertToMap(JsonXContent.jsonXContent, json, true).get("ext");
        return ext == null ? List.of() : List.of(new ReplyExt((Map<String, Object>) ext));
    }

    @Override
    public XContentBuilder toXContent(XContentBuilder builder, Params params) throws IOException {
        return builder.mapContents(fields);
    }

    @Override
    public String getWriteableName() {
        return RescueProcessor.TYPE;
    }

    @Override
    public void writeTo(StreamOutput out) {
        throw new UnsupportedOperationException("a corrected reply goes to a REST client, never to another node");
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ReplyExt ext && fields.equals(ext.fields);
    }

    @Override
    public int hashCode() {
        return fields.hashCode();
    }
}
