package didyoumean;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.charfilter.HTMLStripCharFilter;
import org.apache.lucene.util.UnicodeUtil;
import org.opensearch.search.SearchHit;
import org.opensearch.search.SearchHits;

/** Whether the caller got a word back, letter for letter. The proxy's twin is sidecar/query/literal.py. */
final class Literal {
    private static final String INNER_HITS = "didyoumean";
    private static final List<String> METADATA = List.of("_routing", "_ignored");
    private static final int BYTES_PER_HIT = 100;
    private static final Pattern SPACE = Pattern.compile("[\\p{IsWhite_Space}\\x1c-\\x1f]+");
    private static final Pattern IN_WORD =
            Pattern.compile("[\\p{L}\\p{N}\\p{M}&&[^\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsHangul}ーｰ]]");

    private final List<String> texts = new ArrayList<>();
    private int hitCount;
    private int longestPage;

    Literal(SearchHits hits) {
        read(hits);
    }

    /** A text that holds the word, or null. Any hit holds the empty word. */
    String holding(String word) {
        if (word.isEmpty()) {
            return hitCount == 0 ? null : texts.stream().findFirst().orElse("");
        }
        return texts.stream().filter(text -> holds(text, word)).findFirst().orElse(null);
    }

    int longestPage() {
        return longestPage;
    }

    /** About the size of the reply as JSON. */
    long bytes() {
        return (long) BYTES_PER_HIT * hitCount
                + texts.stream().mapToLong(text -> UnicodeUtil.calcUTF16toUTF8Length(text, 0, text.length())).sum();
    }

    private void read(SearchHits page) {
        longestPage = Math.max(longestPage, page.getHits().length);
        for (SearchHit hit : page) {
            hitCount++;
            hit.getFields().forEach((name, field) -> {
                if (!METADATA.contains(name)) {
                    collect(field.getValues());
                }
            });
            if (hit.getInnerHits() != null) {
                hit.getInnerHits().forEach((name, inner) -> {
                    if (name.startsWith(INNER_HITS)) {
                        read(inner);
                    }
                });
            }
        }
    }

    private void collect(Object value) {
        if (value instanceof String text) {
            texts.add(text);
        } else if (value instanceof List<?> list) {
            list.forEach(this::collect);
        } else if (value instanceof Map<?, ?> map) {
            map.values().forEach(this::collect);
        }
    }

    /** HTML is read both ways. */
    private static boolean holds(String text, String word) {
        return standsIn(text, word) || (text.contains("&") || text.contains("<")) && standsIn(withoutMarkup(text), word);
    }

    private static String withoutMarkup(String text) {
        StringWriter plain = new StringWriter();
        try (HTMLStripCharFilter stripped = new HTMLStripCharFilter(new StringReader(text))) {
            stripped.transferTo(plain);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return plain.toString();
    }

    private static boolean standsIn(String original, String word) {
        String folded = Normalizer.normalize(original, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
        String text = word.contains(" ") ? SPACE.matcher(folded).replaceAll(" ") : folded;
        for (int start = text.indexOf(word); start >= 0; start = text.indexOf(word, start + 1)) {
            if (!isInsideAWord(text, start) && !isInsideAWord(text, start + word.length())) {
                return true;
            }
        }
        return false;
    }

    private static boolean isInsideAWord(String text, int gap) {
        return gap > 0 && gap < text.length() && inWord(text.codePointBefore(gap)) && inWord(text.codePointAt(gap));
    }

    private static boolean inWord(int character) {
        return IN_WORD.matcher(Character.toString(character)).matches();
    }
}
