import org.apache.commons.validator.routines.DomainValidator;
import org.apache.commons.validator.routines.UrlValidator;

/** UrlValidator of Apache Commons, with its default schemes. Two reserved names join its top-level domains. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = Refusal.class;
    static final String SHAPE = "validator";
    static final UrlValidator VALIDATOR;

    static {
        DomainValidator.updateTLDOverride(DomainValidator.ArrayType.GENERIC_PLUS, new String[] {"example", "test"});
        VALIDATOR = new UrlValidator();
    }

    static Object[] parse(String input, String base) {
        if (!VALIDATOR.isValid(input)) throw new Refusal("isValid gives false");
        return new Object[0];
    }
}
