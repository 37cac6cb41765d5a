import java.lang.reflect.Field;
import java.util.*;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.*;
import weka.core.*;

/** Fits J48 to an ARFF file, and prints the tree and probabilities as JSON. Run by record.py. */
public class RecordJ48 {
    static Object field(Object owner, Class<?> type, String name) throws Exception {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    static String node(Object tree) throws Exception {
        var model = (ClassifierSplitModel) field(tree, ClassifierTree.class, "m_localModel");
        var counts = new double[model.distribution().numClasses()];
        Arrays.setAll(counts, label -> model.distribution().perClass(label));
        String json = "{\"counts\":" + Arrays.toString(counts) + ",\"prediction\":" + model.distribution().maxClass();
        if ((boolean) field(tree, ClassifierTree.class, "m_isLeaf")) return json + "}";
        var children = new ArrayList<String>();
        for (Object child : (Object[]) field(tree, ClassifierTree.class, "m_sons")) children.add(node(child));
        return json + ",\"feature\":" + ((C45Split) model).attIndex()
            + ",\"threshold\":" + field(model, C45Split.class, "m_splitPoint") + ",\"children\":" + children + "}";
    }

    public static void main(String[] args) throws Exception {
        var data = new Instances(new java.io.FileReader(args[0]));
        data.setClassIndex(data.numAttributes() - 1);
        var j48 = new J48();
        j48.setOptions(Arrays.copyOfRange(args, 1, args.length));
        j48.buildClassifier(data);
        var probabilities = new ArrayList<String>();
        var predictions = new ArrayList<Integer>();
        for (int row = 0; row < data.numInstances(); row++) {
            probabilities.add(Arrays.toString(j48.distributionForInstance(data.instance(row))));
            predictions.add((int) j48.classifyInstance(data.instance(row)));
        }
        System.out.println("{\"tree\":" + node(field(j48, J48.class, "m_root"))
            + ",\"predictions\":" + predictions + ",\"probabilities\":" + probabilities + "}");
    }
}
