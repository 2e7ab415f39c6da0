package ubi;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.logging.log4j.LogManager;
import org.opensearch.action.ActionRequest;
import org.opensearch.action.search.SearchRequest;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.action.support.ActionFilter;
import org.opensearch.action.support.ActionFilterChain;
import org.opensearch.core.action.ActionListener;
import org.opensearch.core.action.ActionResponse;
import org.opensearch.core.common.io.stream.StreamOutput;
import org.opensearch.core.xcontent.XContentBuilder;
import org.opensearch.plugins.ActionPlugin;
import org.opensearch.plugins.Plugin;
import org.opensearch.plugins.SearchPlugin;
import org.opensearch.search.SearchExtBuilder;
import org.opensearch.tasks.Task;

/**
 * Stands in for the User Behavior Insights plugin, which Maven Central does not have. Like it, this writes its
 * `ext` without the `ubi` key, logs each tagged search in the last action filter, and answers with a subclass of
 * the response that adds the query's id. It logs to the node's log, where the real one writes to an index.
 */
public final class UbiPlugin extends Plugin implements SearchPlugin, ActionPlugin, ActionFilter {
    @Override
    public List<SearchExtSpec<?>> getSearchExts() {
        return List.of(new SearchExtSpec<>("ubi", in -> new Tag(in.readMap()), parser -> new Tag(parser.map())));
    }

    @Override
    public List<ActionFilter> getActionFilters() {
        return List.of(this);
    }

    @Override
    public int order() {
        return Integer.MAX_VALUE;
    }

    @Override
    @SuppressWarnings({"unchecked", "removal"})
    public <Request extends ActionRequest, Response extends ActionResponse> void apply(
            Task task, String action, Request request, ActionListener<Response> listener,
            ActionFilterChain<Request, Response> chain) {
        chain.proceed(task, action, request, ActionListener.map(listener, response ->
                request instanceof SearchRequest search && search.source() != null
                                && search.source().ext().stream().findFirst().orElse(null) instanceof Tag tag
                        ? (Response) logged((SearchResponse) response, tag.fields.get("query_id"))
                        : response));
    }

    private static SearchResponse logged(SearchResponse found, Object id) {
        LogManager.getLogger(UbiPlugin.class).info("UBI logged {}", id);
        return new SearchResponse(
                found.getInternalResponse(), null, found.getTotalShards(), found.getSuccessfulShards(), 0, 1,
                found.getShardFailures(), found.getClusters()) {
            @Override
            public XContentBuilder toXContent(XContentBuilder builder, Params params) throws IOException {
                innerToXContent(builder.startObject(), params);
                return builder.field("ext", Map.of("ubi", Map.of("query_id", id))).endObject();
            }
        };
    }

    private static final class Tag extends SearchExtBuilder {
        final Map<String, Object> fields;

        Tag(Map<String, Object> fields) {
            this.fields = fields;
        }

        @Override
        public String getWriteableName() {
            return "ubi";
        }

        @Override
        public void writeTo(StreamOutput out) throws IOException {
            out.writeMap(fields);
        }

        @Override
        public XContentBuilder toXContent(XContentBuilder builder, Params params) throws IOException {
            return builder.mapContents(fields);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Tag tag && fields.equals(tag.fields);
        }

        @Override
        public int hashCode() {
            return fields.hashCode();
        }
    }
}
