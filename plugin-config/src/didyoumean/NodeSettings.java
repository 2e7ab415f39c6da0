package didyoumean;

import java.util.List;
import java.util.function.Function;
import org.opensearch.common.settings.SecureSetting;
import org.opensearch.common.settings.Setting;
import org.opensearch.common.unit.TimeValue;
import org.opensearch.core.common.settings.SecureString;

/** The node settings. plugin-config/opensearch.yml describes them. */
final class NodeSettings {
    private static final Setting.Property NODE = Setting.Property.NodeScope;

    static final Setting<List<String>> SIDECAR =
            Setting.listSetting("didyoumean.sidecar", List.of("127.0.0.1:50051"), Function.identity(), NODE);
    static final Setting<TimeValue> DEADLINE = Setting.timeSetting(
            "didyoumean.deadline", TimeValue.timeValueMillis(500), TimeValue.timeValueMillis(1), NODE);
    static final Setting<Integer> MAX_IN_FLIGHT = Setting.intSetting("didyoumean.max_in_flight", 64, 1, NODE);
    static final Setting<Integer> CONNECTIONS = Setting.intSetting("didyoumean.connections", 8, 1, 256, NODE);
    static final Setting<SecureString> TOKEN = SecureSetting.secureString("didyoumean.token", null);
    static final Setting<String> CA = Setting.simpleString("didyoumean.tls.ca", NODE);
    static final Setting<String> CERTIFICATE = Setting.simpleString("didyoumean.tls.certificate", NODE);
    static final Setting<String> KEY = Setting.simpleString("didyoumean.tls.key", NODE);
    static final Setting<Boolean> TLS = Setting.boolSetting(
            "didyoumean.tls.enabled", all -> String.valueOf(CA.exists(all) || CERTIFICATE.exists(all)), NODE);

    static final List<Setting<?>> ALL =
            List.of(SIDECAR, DEADLINE, MAX_IN_FLIGHT, CONNECTIONS, TOKEN, CA, CERTIFICATE, KEY, TLS);

    private NodeSettings() {}
}
