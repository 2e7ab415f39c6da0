package didyoumean;

import org.opensearch.action.search.SearchRequest;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.core.action.ActionListener;
import org.opensearch.search.pipeline.AbstractProcessor;
import org.opensearch.search.pipeline.PipelineProcessingContext;
import org.opensearch.search.pipeline.SearchResponseProcessor;

/** One pipeline's handle on the node's Hook. */
final class RescueProcessor extends AbstractProcessor implements SearchResponseProcessor {
    static final String TYPE = "didyoumean";

    private final Hook hook;

    RescueProcessor(Hook hook, String tag, String description, boolean ignoreFailure) {
        super(tag, description, ignoreFailure);
        this.hook = hook;
    }

    @Override
    public String getType() {
        return TYPE;
    }

    @Override
    public SearchResponse processResponse(SearchRequest request, SearchResponse response) {
        return response; // A caller that would have to block gets the engine's own response.
    }

    @Override
    public void processResponseAsync(
            SearchRequest request, SearchResponse response, PipelineProcessingContext context,
            ActionListener<SearchResponse> listener) {
        hook.process(request, response, listener);
    }
}
