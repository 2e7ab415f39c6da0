package didyoumean;

import java.util.concurrent.atomic.AtomicBoolean;
import org.opensearch.action.search.SearchRequest;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.search.pipeline.AbstractProcessor;
import org.opensearch.search.pipeline.SearchResponseProcessor;

/** Has the searches of a pipeline corrected, on any index. SearchFilter does the work, so it is done only once. */
final class RescueProcessor extends AbstractProcessor implements SearchResponseProcessor {
    static final String TYPE = "didyoumean";

    private final ThreadContext context;

    RescueProcessor(ThreadContext context, String tag, String description, boolean ignoreFailure) {
        super(tag, description, ignoreFailure);
        this.context = context;
    }

    @Override
    public String getType() {
        return TYPE;
    }

    @Override
    public SearchResponse processResponse(SearchRequest request, SearchResponse response) {
        if (context.getTransient(SearchFilter.WANTED) instanceof AtomicBoolean wanted) {
            wanted.set(true);
        }
        return response;
    }
}
