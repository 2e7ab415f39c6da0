package didyoumean;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.opensearch.action.search.SearchRequest;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.index.query.QueryBuilder;
import org.opensearch.ingest.IngestDocument;
import org.opensearch.search.Scroll;
import org.opensearch.search.builder.SearchSourceBuilder;

/**
 * A search as its user sent it. It is a copy, taken before the search runs, because request processors edit a
 * search in place, and the engine empties an inline pipeline as it reads it.
 */
record UserSearch(
        SearchRequest request, Map<String, Object> inlinePipeline, String askedMode, boolean recorded,
        Supplier<ThreadContext.StoredContext> context) {

    /** Null if the user's query cannot be told from what the security plugin added. */
    static UserSearch of(SearchRequest request, ThreadContext context, boolean recorded) {
        QueryBuilder query = request.source().query();
        if (FilterLevelSecurity.hasRun(context) && (query = FilterLevelSecurity.usersQuery(query)) == null) {
            return null;
        }
        SearchSourceBuilder source = request.source().shallowCopy().query(query).pipeline(null);
        return new UserSearch(
                new SearchRequest(request).source(source.searchPipelineSource(null)).pipeline(request.pipeline()),
                copy(request.source().searchPipelineSource()),
                Objects.requireNonNullElse(context.getHeader(Hook.MODE_HEADER), "").strip(),
                recorded,
                context.newRestorableContext(false));
    }

    /** The search for the sidecar to read. It has no `ext`, which not every plugin can write and read back. */
    SearchSourceBuilder source() {
        return request.source().shallowCopy().ext(List.of());
    }

    /** Another search with the same indices, routing, preference and pipeline, and no scroll. */
    SearchRequest with(SearchSourceBuilder source) {
        // A pipeline may filter by `ext`, so it stays, but `ubi` would log this search as a user's.
        source.ext(request.source().ext().stream().filter(ext -> !ext.getWriteableName().equals("ubi")).toList());
        return new SearchRequest(request)
                .source(source.searchPipelineSource(copy(inlinePipeline)))
                .pipeline(request.pipeline())
                .scroll((Scroll) null);
    }

    private static Map<String, Object> copy(Map<String, Object> pipeline) {
        return pipeline == null ? null : IngestDocument.deepCopyMap(pipeline);
    }
}
