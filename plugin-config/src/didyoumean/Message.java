package didyoumean;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors;
import com.google.protobuf.DynamicMessage;
import io.grpc.MethodDescriptor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/**
 * A message of proto/didyoumean/v1, read by field name. `plugin build` puts the contract's descriptor in the
 * jar, so building takes no protoc, and no generated code has to match the node's protobuf.
 */
record Message(DynamicMessage fields) {
    private static final Descriptors.ServiceDescriptor SERVICE = service();

    /** A call that takes its request as a map by field name, with lists for repeated fields. */
    static MethodDescriptor<Map<String, ?>, Message> method(String name) {
        Descriptors.MethodDescriptor method = SERVICE.findMethodByName(name);
        MethodDescriptor.Marshaller<Map<String, ?>> requests = new MethodDescriptor.Marshaller<>() {
            @Override
            public InputStream stream(Map<String, ?> values) {
                return new ByteArrayInputStream(build(method.getInputType(), values).toByteArray());
            }

            @Override
            public Map<String, ?> parse(InputStream stream) {
                throw new UnsupportedOperationException("the plugin is only a client");
            }
        };
        MethodDescriptor.Marshaller<Message> responses = new MethodDescriptor.Marshaller<>() {
            @Override
            public InputStream stream(Message message) {
                throw new UnsupportedOperationException("the plugin is only a client");
            }

            @Override
            public Message parse(InputStream stream) {
                try {
                    return new Message(DynamicMessage.parseFrom(method.getOutputType(), stream.readAllBytes()));
                } catch (IOException error) {
                    throw new UncheckedIOException(error);
                }
            }
        };
        return MethodDescriptor.newBuilder(requests, responses)
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName(SERVICE.getFullName() + "/" + name)
                .build();
    }

    String text(String name) {
        return (String) get(name);
    }

    int number(String name) {
        return (Integer) get(name);
    }

    double fraction(String name) {
        return (Double) get(name);
    }

    ByteString bytes(String name) {
        return (ByteString) get(name);
    }

    Message child(String name) {
        return new Message((DynamicMessage) get(name));
    }

    List<Message> children(String name) {
        return ((List<?>) get(name)).stream().map(each -> new Message((DynamicMessage) each)).toList();
    }

    List<String> texts(String name) {
        return ((List<?>) get(name)).stream().map(String.class::cast).toList();
    }

    private Object get(String name) {
        return fields.getField(fields.getDescriptorForType().findFieldByName(name));
    }

    private static DynamicMessage build(Descriptors.Descriptor type, Map<?, ?> values) {
        DynamicMessage.Builder builder = DynamicMessage.newBuilder(type);
        values.forEach((name, value) -> {
            Descriptors.FieldDescriptor field = type.findFieldByName((String) name);
            if (value instanceof List<?> list) {
                for (Object each : list) {
                    builder.addRepeatedField(
                            field, each instanceof Map<?, ?> map ? build(field.getMessageType(), map) : each);
                }
            } else {
                builder.setField(field, value);
            }
        });
        return builder.build();
    }

    private static Descriptors.ServiceDescriptor service() {
        try (InputStream contract = Message.class.getResourceAsStream("contract.pb")) {
            return Descriptors.FileDescriptor
                    .buildFrom(FileDescriptorProto.parseFrom(contract), new Descriptors.FileDescriptor[0])
                    .findServiceByName("DidYouMeanService");
        } catch (IOException | Descriptors.DescriptorValidationException error) {
            throw new IllegalStateException("the plugin's jar is damaged", error);
        }
    }
}
