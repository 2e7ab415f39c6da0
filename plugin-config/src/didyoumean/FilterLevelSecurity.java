package didyoumean;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.common.util.concurrent.ThreadContextStatePropagator;
import org.opensearch.index.query.BoolQueryBuilder;
import org.opensearch.index.query.QueryBuilder;

/**
 * Undoes what the security plugin does to a search at filter level, before any other plugin sees it. It rewrites
 * the query to `bool {should: the roles' queries, must: the user's}`, and sets a header under which it applies no
 * more document security. The roles' words must not be corrected, and no other search may run under that header.
 */
final class FilterLevelSecurity implements ThreadContextStatePropagator {
    private static final String DONE = "_opendistro_security_filter_level_dls_done";
    private static final Set<String> HEADERS =
            Set.of(DONE, "_opendistro_security_doc_allowlist", "_opendistro_security_dls_mode");
    /** A header can be dropped only by stashing the context. This marks one whose transients, such as the user, stay. */
    private static final String KEEP = "didyoumean.keep_transients";

    static boolean hasRun(ThreadContext context) {
        return context.getHeader(DONE) != null;
    }

    /** Null if the query has another shape. */
    static QueryBuilder usersQuery(QueryBuilder rewritten) {
        return rewritten instanceof BoolQueryBuilder bool
                        && bool.must().size() == 1
                        && "1".equals(bool.minimumShouldMatch())
                        && bool.filter().isEmpty()
                        && bool.mustNot().isEmpty()
                ? bool.must().get(0)
                : null;
    }

    /** The same context, as it was before the rewrite, so that the security plugin treats a search in it as new. */
    static Supplier<ThreadContext.StoredContext> undone(
            ThreadContext context, Supplier<ThreadContext.StoredContext> saved) {
        try (ThreadContext.StoredContext restored = saved.get()) {
            if (!hasRun(context)) {
                return saved;
            }
            Map<String, String> headers = context.getRequestHeadersOnly();
            context.putTransient(KEEP, true);
            context.stashContext();
            context.newStoredContext(false, List.of(KEEP));
            Set<String> kept = context.getRequestHeadersOnly().keySet();
            headers.forEach((name, value) -> {
                if (!HEADERS.contains(name) && !kept.contains(name)) {
                    context.putHeader(name, value);
                }
            });
            return context.newRestorableContext(false);
        }
    }

    @Override
    @SuppressWarnings("removal")
    public Map<String, Object> transients(Map<String, Object> source) {
        return source.containsKey(KEEP) ? source : Map.of();
    }

    @Override
    @SuppressWarnings("removal")
    public Map<String, String> headers(Map<String, Object> source) {
        return Map.of();
    }
}
