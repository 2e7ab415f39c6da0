package didyoumean;

import java.util.ArrayList;
import java.util.List;
import org.opensearch.action.search.SearchResponse;
import org.opensearch.action.search.SearchResponseSections;
import org.opensearch.core.common.text.Text;
import org.opensearch.search.aggregations.InternalAggregations;
import org.opensearch.search.internal.InternalSearchResponse;
import org.opensearch.search.profile.SearchProfileShardResults;
import org.opensearch.search.suggest.Suggest;
import org.opensearch.search.suggest.Suggest.Suggestion;
import org.opensearch.search.suggest.phrase.PhraseSuggestion;

/** The suggest section, as a phrase suggester's, so that the engine writes it in every format. */
final class Suggestions {
    private Suggestions() {}

    /** Whether the caller's own suggester of this name has something to say. */
    static boolean hasOptions(SearchResponse response, String name) {
        Suggestion<?> own = response.getSuggest() == null ? null : response.getSuggest().getSuggestion(name);
        return own != null && own.getEntries().stream().anyMatch(entry -> !entry.getOptions().isEmpty());
    }

    /** A copy of the response with one entry under each of the names. It is to be given in place of `original`. */
    static SearchResponse added(
            SearchResponse response, SearchResponse original, List<String> names, Message answer,
            List<Message> shown) {
        List<Suggestion<? extends Suggestion.Entry<? extends Suggestion.Entry.Option>>> all = new ArrayList<>();
        if (response.getSuggest() != null) {
            response.getSuggest().forEach(all::add);
            all.removeIf(own -> names.contains(own.getName()));
        }
        PhraseSuggestion.Entry entry =
                new PhraseSuggestion.Entry(new Text(answer.text("text")), 0, answer.number("length"));
        for (Message candidate : shown) {
            Message suggestion = candidate.child("suggestion");
            entry.addOption(new PhraseSuggestion.Entry.Option(
                    new Text(suggestion.text("text")),
                    new Text(candidate.text("highlighted")),
                    (float) suggestion.fraction("score")));
        }
        for (String name : names) {
            PhraseSuggestion suggestion = new PhraseSuggestion(name, shown.size());
            suggestion.addTerm(entry);
            all.add(suggestion);
        }
        SearchResponseSections old = response.getInternalResponse();
        InternalSearchResponse sections = new InternalSearchResponse(
                old.hits(),
                (InternalAggregations) old.aggregations(),
                new Suggest(all),
                old.profile().isEmpty() ? null : new SearchProfileShardResults(old.profile()),
                old.timedOut(),
                old.terminatedEarly(),
                old.getNumReducePhases(),
                original.getClass() == SearchResponse.class ? old.getSearchExtBuilders() : ReplyExt.of(original),
                old.getProcessorResult());
        return new SearchResponse(
                sections, response.getScrollId(), response.getTotalShards(), response.getSuccessfulShards(),
                response.getSkippedShards(), response.getTook().millis(), response.getPhaseTook(),
                response.getShardFailures(), response.getClusters(), response.pointInTimeId());
    }
}
